package core_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

func TestASleepLastsItsTimeOrEndsWithItsContextAndSaysWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		why := errors.New("enough")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 3*time.Second, why)
		defer cancel()
		began := time.Now()
		if err := core.Sleep(ctx, 2*time.Second); err != nil || time.Since(began) != 2*time.Second {
			t.Errorf("the first sleep ended after %s with %v", time.Since(began), err)
		}
		if err := core.Sleep(ctx, time.Hour); !errors.Is(err, why) || time.Since(began) != 3*time.Second {
			t.Errorf("the second sleep ended after %s with %v", time.Since(began), err)
		}
	})
}
