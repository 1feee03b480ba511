// Package core holds what every domain package shares: the caller, the clock,
// errors, paging, and the rules for text and images.
package core
