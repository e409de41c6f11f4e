"""What crosses only in weeks of whole notebooks."""
