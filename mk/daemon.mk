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
cnocrd_SOURCES += src/cli/serve.c

check_PROGRAMS += tests/unit/bodies tests/unit/cpus tests/unit/queue tests/unit/settings
TESTS += tests/integration/run
EXTRA_DIST += conf systemd tests/integration tests/load tests/systemd

systemdsystemunitdir = $(prefix)/lib/systemd/system
systemdsystemunit_DATA = cnocrd.service systemd/cnocrd.socket
examplesdir = $(docdir)/examples
examples_DATA = conf/cnocrd.conf conf/haproxy.cfg
CLEANFILES += cnocrd.service

cnocrd.service: systemd/cnocrd.service Makefile
	$(AM_V_GEN)$(SED) 's|=/usr/bin/cnocrd|=$(bindir)/cnocrd|' \
		$(srcdir)/systemd/cnocrd.service >$@

# A config file that the operator has edited is neither replaced nor removed.
config_installed_at = $(DESTDIR)$(sysconfdir)/cnocrd.conf
install-exec-local:
	$(MKDIR_P) '$(DESTDIR)$(sysconfdir)'
	test -e '$(config_installed_at)' || $(INSTALL_DATA) $(srcdir)/conf/cnocrd.conf '$(config_installed_at)'
uninstall-hook:
	if cmp -s $(srcdir)/conf/cnocrd.conf '$(config_installed_at)'; then rm '$(config_installed_at)'; fi
