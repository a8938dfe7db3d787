"""Training of the small networks that read documents: triage, compass, detector and stripper."""
