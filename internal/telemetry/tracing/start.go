package tracing

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
)

const flushTimeout = 2 * time.Second // all that a dead collector can add to a shutdown

// Start returns a tracer that exports as the OTEL_ variables say, or nil if they leave tracing off.
// A platform may set them for every program that it runs, so one that cannot be followed is only a warning.
// Spans are sent in the background, and dropped when the collector falls behind. Call stop to send the last ones.
func Start(ctx context.Context, log *slog.Logger) (tracer *Tracer, stop func()) {
	provider, err := newProvider(ctx, log)
	if err != nil {
		log.WarnContext(ctx, "tracing is off", "error", err)
	}
	if provider == nil {
		return nil, func() {}
	}
	return &Tracer{spans: provider.Tracer("github.com/homefeed-bff/homefeed")}, func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}
}

func newProvider(ctx context.Context, log *slog.Logger) (*sdk.TracerProvider, error) {
	if on, err := isOn(); !on {
		return nil, err
	}
	warn := func(err error) { log.WarnContext(ctx, "tracing failed", "error", err) }
	otel.SetErrorHandler(otel.ErrorHandlerFunc(warn))
	otel.SetLogger(logr.FromSlogHandler(log.Handler()))
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "homefeed")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES is malformed: %w", err)
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, fmt.Errorf("set up the export of traces: %w", err)
	}
	return sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service)), nil
}

// isOn refuses what the exporter would replace with a default, such as localhost for an address that it cannot parse.
func isOn() (bool, error) {
	exporter := strings.ToLower(variable("OTEL_TRACES_EXPORTER"))
	endpointName, endpoint := exporterVariable("ENDPOINT")
	protocolName, protocol := exporterVariable("PROTOCOL")
	address, err := url.Parse(endpoint)
	switch {
	case strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true"), exporter == "none", exporter == "" && endpoint == "":
		return false, nil
	case exporter != "" && exporter != "otlp":
		return false, fmt.Errorf("OTEL_TRACES_EXPORTER is %q: homefeed supports otlp and none", exporter)
	case endpoint == "":
		return false, errors.New("OTEL_TRACES_EXPORTER is otlp, with no collector to send to: set OTEL_EXPORTER_OTLP_ENDPOINT like http://collector:4318")
	case protocol != "" && protocol != "http/protobuf" && protocol != "http/json":
		return false, fmt.Errorf("%s is %q: homefeed supports http/protobuf and http/json, which collectors take on port 4318", protocolName, protocol)
	case err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https":
		return false, fmt.Errorf("%s is not an http or https URL: write it like http://collector:4318", endpointName) // it may hold a password
	}
	return true, nil
}

// exporterVariable finds a setting of the exporter. The one for traces overrides the one for all signals.
func exporterVariable(suffix string) (name, value string) {
	if name = "OTEL_EXPORTER_OTLP_TRACES_" + suffix; variable(name) == "" {
		name = "OTEL_EXPORTER_OTLP_" + suffix
	}
	return name, variable(name)
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }
