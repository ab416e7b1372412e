"""The project file, the seal, the record and the status derived from it."""
