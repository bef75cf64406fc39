package cli

func fittingAnalyses() []analysis { return nil }
