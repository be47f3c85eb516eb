;;; The chunk types and chunks of vision. Slots print in the order in which they first appear here.

(chunk-type visual-object screen-pos value status color height width)
(chunk-type (text (:include visual-object)) (text t))
(chunk-type (oval (:include visual-object)) (oval t))
(chunk-type (line (:include visual-object)) (line t) end1-x end1-y end2-x end2-y)

(chunk-type visual-location screen-x screen-y distance kind color value height width size)
(chunk-type (line-location (:include visual-location)) end1-x end1-y end2-x end2-y)
(chunk-type (set-visloc-default (:include visual-location)) (set-visloc-default t))

(chunk-type vision-command cmd)
(chunk-type (move-attention (:include vision-command)) (cmd move-attention) screen-pos scale)
(chunk-type (start-tracking (:include vision-command)) (cmd start-tracking))
(chunk-type (assign-finst (:include vision-command)) (cmd assign-finst) object location)
(chunk-type (clear-scene-change (:include vision-command)) (cmd clear-scene-change))
(chunk-type (clear-all-finsts (:include vision-command)) (cmd clear-all-finsts))

(chunk-type color color)

;; Nothing makes chunks of these three types, but models may use their slots without declaring them.
(chunk-type (phrase! (:include visual-object)) (phrase! t) objects words colors)
(chunk-type (char-primitive (:include visual-location)) (kind char-primitive) left right)
(chunk-type (empty-space (:include visual-object)) (empty-space t))

(define-chunks
  (current name current) (current-x name current-x) (current-distance name current-distance)
  (current-y name current-y) (clockwise name clockwise) (counterclockwise name counterclockwise)
  (text name text) (box name box) (line name line) (oval name oval) (char-primitive name char-primitive)
  (new name new) (find-location name find-location)

  (move-attention isa move-attention) (assign-finst isa assign-finst) (start-tracking isa start-tracking)
  (clear-scene-change isa clear-scene-change) (set-visloc-default isa set-visloc-default)
  (clear-all-finsts isa clear-all-finsts)

  (black color black) (red color red) (blue color blue) (green color green) (white color white)
  (magenta color magenta) (yellow color yellow) (cyan color cyan) (dark-green color dark-green)
  (dark-red color dark-red) (dark-cyan color dark-cyan) (dark-blue color dark-blue)
  (dark-magenta color dark-magenta) (dark-yellow color dark-yellow) (light-gray color light-gray)
  (dark-gray color dark-gray) (gray color gray) (pink color pink) (light-blue color light-blue)
  (purple color purple) (brown color brown))
