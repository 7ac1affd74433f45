//go:build !(unix && (amd64 || arm64))

package asm

import "errors"

func executable([]byte) (func(frame *byte), error) { return nil, errors.ErrUnsupported }
