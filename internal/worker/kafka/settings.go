package kafka

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Settings says which topic to read, and how to reach it.
type Settings struct {
	Brokers []string `name:"kafka-brokers" env:"KAFKA_BROKERS" help:"Read channel visits from these Kafka brokers, each as host:port."`
	Topic   string   `name:"kafka-topic" env:"KAFKA_TOPIC" default:"userLocationEvent" help:"The topic that carries visits."`
	Group   string   `name:"kafka-group" env:"KAFKA_GROUP" default:"homefeed" help:"The consumer group, for homefeed alone. A new group reads the whole topic."`

	TLS      bool   `name:"kafka-tls" env:"KAFKA_TLS" help:"Connect with TLS. Setting a KAFKA_TLS file implies this."`
	CAFile   string `name:"kafka-tls-ca-file" env:"KAFKA_TLS_CA_FILE" help:"PEM certificates to trust instead of the system's."`
	CertFile string `name:"kafka-tls-cert-file" env:"KAFKA_TLS_CERT_FILE" help:"The PEM client certificate."`
	KeyFile  string `name:"kafka-tls-key-file" env:"KAFKA_TLS_KEY_FILE" help:"The client certificate's PEM key."`

	SASLMechanism string `name:"kafka-sasl-mechanism" env:"KAFKA_SASL_MECHANISM" help:"PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."`
	SASLUsername  string `name:"kafka-sasl-username" env:"KAFKA_SASL_USERNAME" help:"The SASL user."`
	SASLPassword  string `name:"kafka-sasl-password" env:"KAFKA_SASL_PASSWORD" help:"The SASL password."`
}

// Enabled reports whether any broker is named.
func (s Settings) Enabled() bool { return len(s.brokers()) > 0 }

func (s Settings) brokers() []string {
	return strings.Fields(strings.Join(s.Brokers, " ")) // "a:9092, b:9092," is two
}

// connection returns the options with which a client reaches the brokers.
func connection(s Settings) ([]kgo.Opt, error) {
	for _, broker := range s.brokers() {
		if strings.Contains(broker, "/") {
			return nil, errors.New("KAFKA_BROKERS takes host:port, with no scheme: remove the scheme, and set KAFKA_TLS or KAFKA_SASL_MECHANISM instead")
		}
	}
	options := []kgo.Opt{kgo.SeedBrokers(s.brokers()...)}
	if s.TLS || s.CAFile+s.CertFile+s.KeyFile != "" {
		config, err := s.tlsConfig()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if s.SASLMechanism+s.SASLUsername+s.SASLPassword != "" {
		mechanism, err := s.saslMechanism()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(mechanism))
	}
	return options, nil
}

func (s Settings) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if s.CAFile != "" {
		authorities, err := os.ReadFile(s.CAFile)
		if err != nil {
			return nil, fmt.Errorf("KAFKA_TLS_CA_FILE must name a readable file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, errors.New("KAFKA_TLS_CA_FILE holds no PEM certificate: export a Java trust store with keytool -exportcert -rfc")
		}
	}
	if s.CertFile+s.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(s.CertFile, s.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("KAFKA_TLS_CERT_FILE and KAFKA_TLS_KEY_FILE must name a PEM certificate and its key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

func (s Settings) saslMechanism() (sasl.Mechanism, error) {
	if s.SASLUsername == "" || s.SASLPassword == "" {
		return nil, errors.New("SASL needs both KAFKA_SASL_USERNAME and KAFKA_SASL_PASSWORD")
	}
	switch strings.ToUpper(s.SASLMechanism) {
	case "PLAIN":
		return plain.Auth{User: s.SASLUsername, Pass: s.SASLPassword}.AsMechanism(), nil
	case "SCRAM-SHA-256":
		return scram.Auth{User: s.SASLUsername, Pass: s.SASLPassword}.AsSha256Mechanism(), nil
	case "SCRAM-SHA-512":
		return scram.Auth{User: s.SASLUsername, Pass: s.SASLPassword}.AsSha512Mechanism(), nil
	}
	return nil, errors.New("KAFKA_SASL_MECHANISM must be PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512")
}
