"""Local services and deployment."""
