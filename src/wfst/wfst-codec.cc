#include "wfst/wfst-codec.h"
