//go:build unix

#include "textflag.h"

// func enter(entry, frame *byte)
TEXT ·enter(SB), NOSPLIT, $16-16
	MOVD entry+0(FP), R1
	MOVD frame+8(FP), R0
	CALL (R1)
	RET
