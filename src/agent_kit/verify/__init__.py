"""What a change did to the tests, and what the tests and the project's checks make of it."""
