"""`release`: build what students get, and prove that no secret is in it."""
