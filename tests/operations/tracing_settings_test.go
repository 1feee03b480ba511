package operations_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestWithNoSpansTheLogStillNamesTheOperationAndTheCallersTrace(t *testing.T) {
	for name, value := range map[string]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT": "", "OTEL_SDK_DISABLED": "TRUE", "OTEL_TRACES_EXPORTER": "none", "OTEL_TRACES_SAMPLER": "always_off",
	} {
		t.Run(name, func(t *testing.T) {
			w := startTracing(t, proctest.Env{name: value})
			w.tab(traceparent)
			w.stop()
			if !regexp.MustCompile(`"msg":"request".*"operation":"Tab".*"trace_id":"` + traceID + `"`).MatchString(w.Stderr.String()) {
				t.Error("the request's line lacks the operation or the trace")
			}
			if paths := w.paths(""); paths != nil {
				t.Errorf("spans were sent: %q", paths)
			}
		})
	}
}

func TestARequestWithAMalformedTraceparentLogsATraceOfItsOwn(t *testing.T) {
	w := traced(t, nil, func(w tracingWorld) { w.tab("00-nonsense") })
	logged := regexp.MustCompile(`"operation":"Tab".*"trace_id":"(\w{32})"`).FindStringSubmatch(w.Stderr.String())
	if logged == nil {
		t.Fatal("the request's line has no trace")
	}
	wantAmong(t, w.paths(logged[1]), operation)
}

func TestASettingThatCannotBeFollowedIsNamedAndTheServerRunsWithoutTraces(t *testing.T) {
	for want, env := range map[string]proctest.Env{
		`OTEL_EXPORTER_OTLP_PROTOCOL is \"grpc\"`:    {"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"},
		`OTEL_TRACES_EXPORTER is \"zipkin\"`:         {"OTEL_TRACES_EXPORTER": "zipkin"},
		"set OTEL_EXPORTER_OTLP_ENDPOINT":            {"OTEL_TRACES_EXPORTER": "otlp", "OTEL_EXPORTER_OTLP_ENDPOINT": ""},
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT is not ": {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "127.0.0.1"},
		"OTEL_RESOURCE_ATTRIBUTES is malformed":      {"OTEL_RESOURCE_ATTRIBUTES": "no-value"},
	} {
		t.Run(want, func(t *testing.T) {
			w := startTracing(t, env)
			w.tab(traceparent)
			w.stop()
			if !regexp.MustCompile(`"tracing is off".*` + regexp.QuoteMeta(want)).MatchString(w.Stderr.String()) {
				t.Errorf("want a warning with %q, got %s", want, w.Stderr.String())
			}
			if paths := w.paths(""); paths != nil {
				t.Errorf("spans were sent: %q", paths)
			}
		})
	}
}

func TestAnUnknownLanguageStopsTheServerAndIsNamed(t *testing.T) {
	t.Parallel()
	p := proctest.Command{Env: proctest.Env{"HOMEFEED_LANGUAGES": "ko,jp"}}.Start(t, "serve")
	if p.Wait() == 0 || !strings.Contains(p.Stderr.String(), `HOMEFEED_LANGUAGES holds "jp"`) {
		t.Errorf("got %s", p.Stderr.String())
	}
}

func TestACollectorThatNeverAnswersHoldsUpNeitherRequestsNorShutdown(t *testing.T) {
	var called atomic.Bool
	frozen := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the caller leave
		called.Store(true)
		<-r.Context().Done()
	}))
	t.Cleanup(frozen.Close)
	w := startTracing(t, proctest.Env{
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": frozen.URL, "OTEL_EXPORTER_OTLP_TIMEOUT": "3600000", "OTEL_BSP_EXPORT_TIMEOUT": "3600000",
		"OTEL_BSP_MAX_QUEUE_SIZE": "4", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "2",
	})
	w.tab(traceparent)
	proctest.Await(t, "an export", called.Load)
	for range 5 { // far more spans than the queue holds
		w.tab(traceparent)
	}
	w.stop()
	if !strings.Contains(w.Stderr.String(), "tracing failed") {
		t.Error("the log does not say that spans were lost")
	}
}
