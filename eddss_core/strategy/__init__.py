"""The fast half: from a forecast to prescriptions and routes, with array maths alone."""
