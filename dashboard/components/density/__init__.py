"""The Text lab's tab for the feature-density study."""
