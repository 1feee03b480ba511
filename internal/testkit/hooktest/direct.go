//go:build !clients && !mirror

package hooktest

import "testing"

func inFrontOf(_ testing.TB, url string) string { return url }
