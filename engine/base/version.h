#pragma once

#define CAGECHECK_VERSION "1.1.0"
