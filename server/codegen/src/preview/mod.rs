//! What the editors show beside the listing.
