"""Thin Storm adapters that bring work in: from Kafka, and from the frontier."""
