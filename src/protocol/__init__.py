"""The request and the reply that every front end shares."""
