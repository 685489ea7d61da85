libocr_a_SOURCES += \
	src/base/log.c src/base/log.h \
	src/http/base64.c src/http/base64.h \
	src/http/multipart.c src/http/multipart.h \
	src/service/job.h \
	src/service/report.h \
	src/service/service.h \
	src/service/settings.h \
	src/service/setup.h \
	src/service/systemd.c src/service/systemd.h
