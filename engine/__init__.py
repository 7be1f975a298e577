"""Upstander's engine."""
