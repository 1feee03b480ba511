package operations_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/redistest"
)

func TestAnInstanceWithoutTheOthersRedisRefusesToStartUnlessItIsTurnedOff(t *testing.T) {
	redis := redistest.Start(t)
	in := startInstance(t, func(s *app.Settings) { s.Redis.URL = redis.URL })
	in.Stop()
	status, _, log := in.command(nil, "serve")
	expect.Equal(t, "the exit status", status, 1)
	expect.Contains(t, log, "set REDIS_URL")

	in.another(func(s *app.Settings) { s.Redis.URL = "off" })
	expect.Equal(t, "the facts", in.facts(), "last channels in Redis=false")
}

func TestStatusNamesAnInstanceThatStartedBeforeTheOthersHadRedis(t *testing.T) {
	redis, early := redistest.Start(t), startInstance(t)
	early.another(func(s *app.Settings) { s.Redis.URL = redis.URL })
	early.status(2, "Restart it with REDIS_URL")
}
