"""Durable background work. A job is a row; brokers only carry its id."""
