//go:build unix

#include "textflag.h"

// func enter(entry, frame *byte)
TEXT ·enter(SB), NOSPLIT, $8-16
	MOVQ entry+0(FP), AX
	MOVQ frame+8(FP), DI
	CALL AX
	RET
