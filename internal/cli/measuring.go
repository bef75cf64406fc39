package cli

func measuringAnalyses() []analysis { return nil }
