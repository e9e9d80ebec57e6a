//! Internal to shaderlens: optimisation passes and their pipelines.
