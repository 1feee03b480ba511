package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const formats = `give Apollo's manifest, which has "operations" with an "id" and a "body" each, ` +
	`or the JSON object of ids and texts that Relay's compiler or GraphQL Code Generator writes`

// ReadManifest returns the documents in a file of Apollo's generator, Relay's compiler or GraphQL Code Generator, each once.
func ReadManifest(file []byte) ([]*Document, error) {
	// Windows tools save with a byte order mark, and PowerShell in UTF-16.
	file, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil || !utf8.Valid(file) {
		return nil, errors.New("the file is not UTF-8: save it as that")
	}
	entries, err := readEntries(file)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, formats)
	}
	var documents []*Document
	texts := map[string]string{}
	for _, entry := range entries {
		d := &Document{ID: NormalID(entry.ID), Text: entry.Body, Hash: HashOf(entry.Body)}
		if err := checkName("its id", d.ID, maxIDBytes); err != nil {
			return nil, fmt.Errorf("%s: %w", d.Label(), err)
		}
		if text, isRepeated := texts[d.ID]; !isRepeated {
			documents, texts[d.ID] = append(documents, d), d.Text
		} else if text != d.Text {
			return nil, fmt.Errorf("%s: the file also gives this id another text: give each text its own id", d.Label())
		}
	}
	if len(documents) == 0 {
		return nil, errors.New("the file holds no operation: check that its generator finds the app's source files")
	}
	return documents, nil
}

type entry struct{ ID, Body string }

// readEntries reads the object's members one by one, because a map would keep only the last text of an id that is repeated.
func readEntries(file []byte) (entries []entry, err error) {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(file, new(json.RawMessage))); ok {
		return nil, fmt.Errorf("line %d is not JSON (%w)", 1+bytes.Count(file[:syntax.Offset], []byte("\n")), syntax)
	}
	decoder := json.NewDecoder(bytes.NewReader(file))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return nil, errors.New("the file is not a JSON object")
	}
	var notText error
	for decoder.More() {
		key, _ := decoder.Token() // the syntax is known to be right
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		member := entry{ID: fmt.Sprint(key)}
		switch {
		case member.ID == "operations" && value[0] == '[':
			return readApolloOperations(value)
		case value[0] == '"' && json.Unmarshal(value, &member.Body) == nil:
			entries = append(entries, member)
		case notText == nil:
			notText = fmt.Errorf("the value of %.200q is not an operation's text", member.ID)
		}
	}
	return entries, notText
}

func readApolloOperations(list json.RawMessage) ([]entry, error) {
	var operations []json.RawMessage
	if err := json.Unmarshal(list, &operations); err != nil {
		return nil, err
	}
	entries := make([]entry, len(operations))
	for i, operation := range operations {
		if json.Unmarshal(operation, &entries[i]) != nil || entries[i].ID == "" || entries[i].Body == "" {
			return nil, fmt.Errorf(`entry %d of "operations" lacks a text in "id" or in "body"`, i+1)
		}
	}
	return entries, nil
}

// searchedBytes keeps the search for a name cheap, since anybody may send a long text.
const searchedBytes = 16 << 10

var operationName = regexp.MustCompile(`(?m)(?:^|\})\s*(?:query|mutation|subscription)\s+(\w{1,200})`)

// OperationName returns the first operation's name, or "". It does not parse the text, so it also works on a text that is invalid.
func OperationName(text string) string {
	if found := operationName.FindStringSubmatch(text[:min(len(text), searchedBytes)]); found != nil {
		return found[1]
	}
	return ""
}

// Label names the document in a message.
func (d *Document) Label() string {
	if name := OperationName(d.Text); name != "" {
		return fmt.Sprintf("operation %s (id %.200q)", name, d.ID)
	}
	return fmt.Sprintf("the operation with the id %.200q", d.ID)
}
