"""YAML files to frozen, typed objects."""
