#pragma once

#define CAGECHECK_VERSION "1.0.0"
