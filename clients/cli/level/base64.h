#ifndef CAROM_CLI_BASE64_H
#define CAROM_CLI_BASE64_H

#include "clients/c/src/bytes.h"

/* Appends what `text` stands for, passing over white space. Returns NULL, or what is wrong. */
const char *base64_decode(const char *text, bytes *decoded);

#endif
