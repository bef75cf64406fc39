package cli

func reconAnalyses() []analysis { return nil }
