"""Game-tree search, embedded or on Storm, Kafka and Redis."""
