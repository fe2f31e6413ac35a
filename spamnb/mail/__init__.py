"""From mail stores to bytes, from bytes to a decoded message, and our header into bytes."""
