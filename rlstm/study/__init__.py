"""Many runs, and what can be said of them: sweeps, and the papers' tables and figures."""
