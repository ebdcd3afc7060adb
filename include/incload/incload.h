/** @file
 * All of libincload, but for odbc.h. Start with base.h for the conventions.
 */
#ifndef INCLOAD_INCLOAD_H
#define INCLOAD_INCLOAD_H

#include <incload/base.h>
#include <incload/block.h>
#include <incload/capture.h>
#include <incload/control.h>
#include <incload/db.h>
#include <incload/error.h>
#include <incload/history.h>
#include <incload/pipeline.h>
#include <incload/publish.h>
#include <incload/report.h>
#include <incload/run.h>
#include <incload/source.h>
#include <incload/strategy.h>
#include <incload/watermark.h>

#endif
