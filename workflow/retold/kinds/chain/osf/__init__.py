"""The archive of Acerbi & Stubbersfield (2023), read into an ordinary study."""
