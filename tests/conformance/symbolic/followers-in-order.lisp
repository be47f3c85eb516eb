(clear-all)
(define-model followers)

(defun after (module details &optional dynamic)
  (schedule-event-after-module module 'list :details details :output 'low :dynamic dynamic))

(defun change (module delay)
  (schedule-event-relative delay 'list :module module :details "change" :output 'low))

;; Two have waited longer than the conflict resolution, and one less long.
(after 'goal "first")
(after 'goal "second")
(run 1)
(after 'goal "third")
(after 'procedural "after the resolution")
(change 'goal 0.1)
(run 1)

;; The conflict resolution is scheduled and moves up, while the others only wait.
(reset)
(after 'goal "older")
(change 'imaginal 0.5)
(run 0.1)
(after 'goal "newer")
(change 'goal 0.1)
(run 1)

;; All are scheduled, and move up.
(reset)
(change 'goal 0.5)
(after 'goal "first" t)
(after 'goal "second" t)
(run 0.1)
(after 'goal "third" t)
(change 'goal 0.2)
(change 'goal 0.1)
(run 1)

;; One that is scheduled moves up, and the conflict resolution only waits.
(reset)
(schedule-event-relative 0.5 'list :module 'goal :maintenance t :details "upkeep" :output 'low)
(run 0.1)
(schedule-event-after-module 'goal 'list :details "moving" :output 'low :dynamic t :include-maintenance t :maintenance t)
(change 'goal 0.1)
(run 1)
