package core

// Version is the release, which the npm package shares.
const Version = "0.1.0"
