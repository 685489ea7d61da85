libocr_a_SOURCES += \
	src/base/cpus.c src/base/cpus.h \
	src/base/log.c src/base/log.h \
	src/http/base64.c src/http/base64.h \
	src/http/call.h \
	src/http/connections.c src/http/connections.h \
	src/http/exchange.c src/http/exchange.h \
	src/http/json.c src/http/json.h \
	src/http/multipart.c src/http/multipart.h \
	src/http/reading.c src/http/reading.h \
	src/http/request.c src/http/request.h \
	src/http/routes.c src/http/routes.h \
	src/http/server.c src/http/server.h \
	src/service/address.c src/service/address.h \
	src/service/config.c \
	src/service/job.h \
	src/service/listeners.c src/service/listeners.h \
	src/service/memory.c src/service/memory.h \
	src/service/metrics.c src/service/metrics.h \
	src/service/queue.c src/service/queue.h \
	src/service/report.h \
	src/service/service.c src/service/service.h \
	src/service/settings.c src/service/settings.h \
	src/service/setup.c src/service/setup.h \
	src/service/systemd.c src/service/systemd.h
