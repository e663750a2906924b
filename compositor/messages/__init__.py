"""What passes between callers and the service: queries, their answers, records, links and errors."""
