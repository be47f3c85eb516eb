;;; n-back: letters appear on a schedule, and the model recalls whether each is the one from two before.
(clear-all)
(defparameter *size* 45)

(define-model watcher
  (sgp :v nil :ncnar nil :style-warnings nil :model-warnings nil :short-copy-names t :lhst nil :rhst nil)
  (sgp :esc t :bll 0.5 :ans 0.3 :mp 1.5 :rt -1 :lf 0.25 :imaginal-delay 0.1)
  (chunk-type episode letter position)
  (chunk-type task step position letter)
  (define-chunks (wait) (encode) (compare) (store) (first isa task step wait position 0))
  (goal-focus first)
  (p attend
     =goal> step wait
     =visual-location>
     ?visual> state free
   ==>
     =goal> step encode
     +visual> cmd move-attention screen-pos =visual-location)
  (p encode
     =goal> step encode position =position
     =visual> value =letter
     !bind! =back (- =position 2)
   ==>
     =goal> step compare letter =letter
     +retrieval> position =back - letter nil)
  (p same
     =goal> step compare letter =letter
     =retrieval> letter =letter
     ?manual> state free
   ==>
     =goal> step store
     +manual> cmd press-key key "j")
  (p different
     =goal> step compare letter =letter
     =retrieval> - letter =letter
     ?manual> state free
   ==>
     =goal> step store
     +manual> cmd press-key key "f")
  (p forgot =goal> step compare ?retrieval> buffer failure ==> =goal> step store)
  (p store
     =goal> step store letter =letter position =position
     ?imaginal> state free
     !bind! =next (1+ =position)
   ==>
     =goal> step wait position =next letter nil
     +imaginal> letter =letter position =position)
  (p release =imaginal> ?imaginal> state free ==> -imaginal>))

(defstruct trial letter target onset key latency)
(defvar *trial* nil)

(defun note-key (model key)
  (declare (ignore model))
  (unless (trial-key *trial*)
    (setf (trial-key *trial*) key (trial-latency *trial*) (- (get-time) (trial-onset *trial*)))))

(defun present (window trial)
  (setf *trial* trial (trial-onset trial) (get-time))
  (add-text-to-exp-window window (trial-letter trial) :x 140 :y 150)
  (schedule-event-relative 0.5 'clear-exp-window :params (list window)))

(defun one-subject (number)
  (reset)
  (sgp-fct (list :seed (list (+ 100 number) 0)))
  (let* ((window (open-exp-window "n-back" :visible nil))
         (letters (loop repeat 100 collect (string (char "bcdfg" (act-r-random 5)))))
         (trials (loop for letter in letters for back in (list* nil nil letters)
                       collect (make-trial :letter letter :target (equal letter back)))))
    (install-device window)
    (loop for trial in trials for onset from 0 by 2.5
          do (schedule-event onset 'present :params (list window trial)))
    (run 255)
    trials))

(add-act-r-command "n-back-key" 'note-key)
(monitor-act-r-command "output-key" "n-back-key")
(let* ((trials (loop for number below *size* append (one-subject number)))
       (right (remove-if-not (lambda (trial) (equal (trial-key trial) (if (trial-target trial) "j" "f"))) trials)))
  (format t "n-back: ~d of ~d right, in ~d ms~%" (length right) (length trials)
          (round (reduce #'+ right :key #'trial-latency) (length right))))
