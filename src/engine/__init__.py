"""The embedded engine and the Kafka client, behind one interface."""
