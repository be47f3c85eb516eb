;;; intervals: tones mark an interval, which the model times, blends with earlier ones and reproduces with a key.
(clear-all)
(defparameter *size* 80)
(require-extra "blending")

(define-model timer
  (sgp :v nil :ncnar nil :style-warnings nil :model-warnings nil :short-copy-names t :lhst nil :rhst nil)
  (sgp :esc t :bll 0.5 :ol nil :ans 0.2 :rt -10 :lf 0.02 :imaginal-delay 0.02)
  (chunk-type sample pulses)
  (chunk-type task step target)
  (define-chunks (ready) (measure) (store) (blend) (reproduce))
  (p begin =goal> step ready =aural-location> ==> =goal> step measure +temporal> isa time)
  (p end
     =goal> step measure
     =aural-location>
     =temporal> ticks =ticks
     ?imaginal> state free
   ==>
     =goal> step store
     +imaginal> pulses =ticks
     +temporal> isa time)
  (p store =goal> step store =imaginal> ==> =goal> step blend -imaginal> +blending> - pulses nil)
  (p aim =goal> step blend =blending> pulses =pulses ==> =goal> step reproduce target =pulses @blending>)
  (p press
     =goal> step reproduce target =target
     =temporal> >= ticks =target
     ?manual> state free
   ==>
     -goal>
     +temporal> isa clear
     +manual> cmd press-key key "j"))

(defvar *pressed* nil)
(defun note-press (model key) (declare (ignore model key)) (setf *pressed* (get-time)))
(add-act-r-command "intervals-key" 'note-press)
(monitor-act-r-command "output-key" "intervals-key")

(let ((answers (make-array 3 :initial-element nil)))
  (dotimes (subject *size*)
    (reset)
    (sgp-fct (list :seed (list (+ 500 subject) 0)))
    (install-device '("motor" "keyboard"))
    (dotimes (trial 40)
      (let* ((level (act-r-random 3)) (ms (+ 800 (* 400 level))) (start (get-time)))
        (setf *pressed* nil)
        (goal-focus (step ready))
        (new-tone-sound 1000 50 start t)
        (new-tone-sound 1000 50 (+ start ms) t)
        (run-full-time 6)
        (when *pressed* (push (- *pressed* start ms) (aref answers level))))))
  (format t "intervals:~{ ~d~} ms~%" (map 'list (lambda (all) (round (reduce #'+ all) (max 1 (length all)))) answers)))
