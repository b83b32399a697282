"""From files to typed claims: reading, the schema, features and the sample."""
