"""Parts of the Roles pages."""
