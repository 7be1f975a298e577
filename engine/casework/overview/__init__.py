"""The overview of the caseload, for those who may see no names and no quotations."""
