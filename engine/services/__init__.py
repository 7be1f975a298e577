"""What a user does, composed from the layers below."""
