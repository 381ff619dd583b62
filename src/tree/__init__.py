"""Split and fold as pure logic, and the store that holds the tree between the steps."""
