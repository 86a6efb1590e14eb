"""Other optic discs: dark ones, as laser scanners show them, and those with atrophy or pigment around."""

import cv2
import numpy as np

from . import cameras, colours, eyes
from .painting import blur, places, ramp


def another_disc(chance, picture, cover, centre, diameter, vessels):
    """Change the disc that `cover` outlines, and the retina beside it."""
    x, y = places(*cover.shape)

    def within(middle, radius):
        return radius - cv2.magnitude(x - float(middle[0]), y - float(middle[1]))

    if chance.odds(0.3):
        ragged = within(centre + chance.normal(0, 0.15 * diameter, 2), diameter * chance.uniform(0.5, 0.8))
        ragged += chance.rough_clouds(cover.shape, max(diameter / 3, 2)) * diameter * chance.uniform(0, 0.06)
        atrophy = ramp(ragged, diameter * chance.uniform(0.03, 0.15)) * (1 - cover) * (1 - 0.7 * vessels)
        shade = chance.pick(
            [np.float32([0.5, 1, 1.3]) * chance.uniform(0.1, 0.5), -np.float32(chance.uniform(0.1, 0.4))],
            [3, 1],
        )
        mottle = 1 + chance.clouds(cover.shape, max(diameter / 10, 2)) * chance.uniform(0, 0.5)
        picture = picture * np.exp((atrophy * mottle)[..., None] * shade)
    if chance.odds(0.25) and cover.any():
        beside = np.uint8((within(centre, diameter) > 0) & (cover < 0.1) & (picture[..., 0] > 0.03))
        own, usual = (
            np.float32(cv2.mean(picture, one)[:3]) + 0.02 for one in (np.uint8(cover > 0.5), beside)
        )
        change = np.log(usual / own) * chance.uniform(0.4, 1.2) - chance.pick([0, chance.uniform(0, 0.5)])
        picture = picture * np.exp(
            blur(cover, diameter * chance.uniform(0.015, 0.07))[..., None] * np.float32(change)
        )
    if chance.odds(0.15):  # A glow, which hides the disc's edge.
        glow = ramp(within(centre + chance.normal(0, 0.2 * diameter, 2), 0.8 * diameter), 1.5 * diameter)
        picture = picture * np.exp(glow[..., None] * chance.colour(0, 0.6))
    return picture


def another_examination(chance, picture, field, vessels, scale):
    """Add disease, and pass a picture through another camera: mostly in colour, at times grey or an angiogram."""
    if chance.odds(0.3):
        shading = eyes.lesions(chance, vessels, max(scale, 0.4) * chance.uniform(1, 3))
        shading += eyes.choroid(chance, field.shape, max(scale, 0.4)) * chance.pick([0, 1])
        picture = picture * np.exp(shading)[..., None]
    picture = cameras.in_colour(chance, picture, field, scale, softest=4)
    if chance.odds(0.04):
        return colours.as_an_angiogram(chance, picture, field)
    return colours.in_one_band(chance, picture, False) if chance.odds(0.6) else picture
