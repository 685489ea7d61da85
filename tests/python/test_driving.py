"""Drives a real program by its text alone: xmessage under Xvfb, with mss and xdotool."""

import os
import subprocess

import pytest
from conftest import need

FONT = "-misc-fixed-medium-r-normal--20-*-*-*-*-*-iso8859-1"


@pytest.fixture
def display():
    need("mss", "Xvfb", "xmessage", "xdotool")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-noreset",
        "-screen",
        "0",
        "640x400x24",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def test_it_reads_a_dialog_and_presses_its_button(reader, display):
    variables = {**os.environ, "DISPLAY": display}
    text = "Customer      Ann Lee\n\nTotal: 2580\n\nInvoice\n\n47113"
    command = [
        "xmessage",
        "-fn",
        FONT,
        "-geometry",
        "420x260+90+60",
        "-buttons",
        "Cancel:1,Approve:7",
        text,
    ]
    with need("mss").MSS(display=display) as screen, subprocess.Popen(
        command, env=variables
    ) as dialog:
        try:

            def grab():
                return screen.grab(screen.monitors[0])

            button = reader.wait_for(grab, "Approve", timeout=60)
            reader.wait_for(grab, "47113", timeout=60)
            reply = reader.read(grab(), find=["Customer", "Total", "Invoice"])
            customer, total, invoice = reply.found
            assert reply.right_of(customer).text == "Ann Lee"
            assert reply.right_of(total).text == "2580"
            assert reply.below(invoice).text == "47113"

            click = ["xdotool", "mousemove", *map(str, button.center), "click", "1"]
            subprocess.run(click, env=variables, check=True)
            assert dialog.wait(60) == 7
            reader.wait_for(grab, "Approve", gone=True, timeout=60)
        finally:
            dialog.kill()
