"""What a social worker does: importing, triaging, deciding on, reporting and deleting cases."""
