"""Finding elements on a page that `AppTest` has run."""


def labelled(elements, label):
    return next(found for found in elements if found.label == label)


def button(app, label):
    return labelled(app.button, label)
