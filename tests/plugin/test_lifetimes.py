"""A closed widget is collected whenever Python chooses, also in a worker's thread, and Qt deletes it later."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

from magicgui.widgets import PushButton
from napari.utils.events import EventEmitter
from qtpy.QtCore import QEvent, QObject

from napari_fundus.plugin.panels import listen
from napari_fundus.plugin.running import Runner


def collect_in_a_worker(qapp):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(gc.collect).result()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def test_a_runner_that_a_worker_collects_does_not_crash_napari(qapp):
    runner = weakref.ref(Runner(PushButton(), lambda: None))
    collect_in_a_worker(qapp)
    assert runner() is None


def test_nor_does_a_listener(qapp):
    def forgotten():
        owner = QObject()
        owner.emitter = EventEmitter(type_name="data")
        listen(owner, owner.emitter, lambda _: owner)
        return weakref.ref(owner)

    owner = forgotten()
    collect_in_a_worker(qapp)
    assert owner() is None


def test_listening_ends_with_the_owner(qapp):
    owner, emitter, heard = QObject(), EventEmitter(type_name="data"), []
    listen(owner, emitter, lambda event: heard.append(event.value))
    collect_in_a_worker(qapp)
    emitter(value=1)
    owner.deleteLater()
    collect_in_a_worker(qapp)
    emitter(value=2)
    assert heard == [1]
